{#- The MuJoCo model, filled in by world.py. -#}
{%- macro rgba(colour) %}{% for level in colour %}{{ level / 255 }} {% endfor %}1{% endmacro -%}
<mujoco model="peg_transfer">
  <compiler angle="radian"/>
  {#- With the default pyramidal cone the jaws hold nothing, and without noslip a ring creeps out. #}
  <option timestep="{{ timestep }}" integrator="implicitfast" cone="elliptic" impratio="200"
          noslip_iterations="3">
    <flag sleep="enable"/>
  </option>
  <statistic extent="1" center="0 0 0"/>
  {#- Shadows and anti-aliasing would make software rendering twenty times slower. #}
  <visual>
    <global offwidth="{{ settings.image_width }}" offheight="{{ settings.image_height }}"/>
    <quality shadowsize="0" offsamples="0" numslices="12" numstacks="2" numquads="1"/>
    <map znear="0.02" zfar="3"/>
    <headlight ambient="0.45 0.45 0.45" diffuse="0.6 0.6 0.6" specular="0.1 0.1 0.1"/>
  </visual>

  <default>
    <geom condim="6" friction="0.3 0.0001 0.0001" solref="0.004 1" solimp="0.95 0.99 0.0002"
          contype="9" conaffinity="9"/>
    <default class="fixed"><geom priority="1" condim="3"/></default>
    <default class="ring">
      <geom type="capsule" size="{{ board.ring_size.section / 2 }}" group="3"
            mass="{{ 0.0005 / (ring_corners | length) }}"/>
    </default>
    {%- for arm in robot.arms %}
    {#- A tool touches everything except itself. #}
    <default class="{{ arm }}">
      <geom priority="2" friction="1 0.005 0.002" rgba="0.62 0.63 0.66 1" mass="0.001"
            contype="{{ 2 * loop.index }}" conaffinity="{{ 7 - 2 * loop.index }}"
            {%- if flaws.shiny_tools %} material="polished"{% endif %}/>
    </default>
    {%- endfor %}
  </default>

  <asset>
    <material name="polished" specular="6" shininess="0.4"/>
    <mesh name="ring" vertex="{{ ring_vertices | numbers }}" face="{{ ring_faces | numbers }}"/>
    {%- for side in (1, -1) %}
    <mesh name="jaw{{ side }}" vertex="
      -0.0015 0 0  0.0015 0 0  -0.0015 {{ side * 0.002 }} 0  0.0015 {{ side * 0.002 }} 0
      {%- for x in (-0.0007, 0.0007) %}{% for y in (0, side * 0.0008) %}
      {{ x }} {{ y }} {{ tool.jaw_length }}
      {%- endfor %}{% endfor %}"/>
    {%- endfor %}
  </asset>

  <worldbody>
    {#- MuJoCo's cameras look along -z with y up. #}
    <frame pos="{{ camera.position | numbers }}" quat="{{ camera | wxyz }}">
      <camera quat="0 1 0 0" fovy="{{ field_degrees }}"/>
    </frame>
    {%- if flaws.shiny_tools %}
    {#- Upright steel mirrors the bright board, so its glints come from below. #}
    <light directional="true" castshadow="false" dir="0.2 1 0.8" diffuse="0 0 0"
           specular="0.1 0.1 0.1"/>
    {%- endif %}
    {#- A gloved hand, which waits behind the camera until it is to block the view. #}
    <body name="hand" mocap="true" pos="{{ (2 * camera.position) | numbers }}"
          quat="{{ camera | wxyz }}">
      <geom type="ellipsoid" size="{{ hand_size | numbers }}" contype="0" conaffinity="0"
            rgba="0.2 0.35 0.85 1"/>
    </body>
    <geom name="table" class="fixed" type="plane" size="0.6 0.6 1" pos="0 0 -0.005"
          rgba="0.2 0.21 0.23 1"/>
    <frame pos="{{ flaws.world_from_board.position | numbers }}"
           quat="{{ flaws.world_from_board | wxyz }}">
    {%- for thing in flaws.clutter %}
    <geom type="{{ thing.shape }}" size="{{ thing.half_size | numbers }}" contype="0"
          conaffinity="0" pos="{{ (thing.position - [0, 0, 0.005]) | numbers }}"
          rgba="{{ rgba(thing.colour) }}"/>
    {%- endfor %}
    <geom name="board" class="fixed" type="box" pos="0 0 -0.01" rgba="{{ rgba(board.colour) }}"
          size="{{ board.size[0] / 2 }} {{ board.size[1] / 2 }} 0.01"/>
    {%- for name, peg in board.pegs.items() %}
    <geom name="{{ name }} peg" class="fixed" type="cylinder" rgba="{{ rgba(peg.colour) }}"
          size="{{ board.peg_size.diameter / 2 }} {{ board.peg_size.height / 2 }}"
          pos="{{ peg.at | numbers }} {{ board.peg_size.height / 2 }}"/>
    {%- endfor %}

    {%- for name, at in rings.items() %}
    <body name="{{ name }} ring" pos="{{ at | numbers }} {{ board.ring_size.section / 2 }}">
      <freejoint/>
      <geom type="mesh" mesh="ring" contype="0" conaffinity="0" mass="0"
            rgba="{{ rgba(board.rings[name].colour) }}"/>
      {%- for corner in ring_corners %}
      <geom class="ring"
            fromto="{{ corner | numbers }} {{ ring_corners[loop.index0 - 1] | numbers }}"/>
      {%- endfor %}
    </body>
    {%- endfor %}
    </frame>

    {%- for name, arm in robot.arms.items() %}
    {%- set tool = robot.tool_of(name) %}
    {%- macro joint(joint, axis, armature, type="hinge") %}
      <joint name="{{ name }} {{ joint }}" type="{{ type }}" axis="{{ axis }}"
             armature="{{ armature }}" range="{{ tool.joint_limits[joint] | numbers }}"/>
    {%- endmacro %}
    <frame pos="{{ arm.board_from_base.position | numbers }}" quat="{{ arm.board_from_base | wxyz }}">
    <body name="{{ name }}" childclass="{{ name }}" gravcomp="1">
      <inertial pos="0 0 0" mass="0.01" diaginertia="1e-6 1e-6 1e-6"/>
      {{ joint("yaw", "0 -1 0", 0.01) }}
      {{ joint("pitch", "-1 0 0", 0.01) }}
      <body pos="0 0 {{ -tool.insertion_offset }}" xyaxes="0 1 0 1 0 0" gravcomp="1">
        {{ joint("insertion", "0 0 1", 0.3, "slide") }}
        {{ joint("roll", "0 0 1", 0.0001) }}
        <geom type="capsule" size="{{ tool.shaft_diameter / 2 }}" rgba="0.12 0.12 0.13 1"
              fromto="0 0 -0.25 0 0 {{ -tool.shaft_diameter / 4 }}"/>
        <body gravcomp="1">
          {{ joint("wrist_pitch", "0 -1 0", 0.0001) }}
          <geom type="capsule" size="{{ tool.wrist_diameter / 2 }}"
                fromto="0 0 0 0 0 {{ tool.wrist_length - tool.wrist_diameter / 4 }}"/>
          <body name="{{ name }} hinge" pos="0 0 {{ tool.wrist_length }}" gravcomp="1">
            <inertial pos="0 0 0" mass="0.0005" diaginertia="1e-9 1e-9 1e-9"/>
            {{ joint("wrist_yaw", "-1 0 0", 0.0001) }}
            {%- for side in (1, -1) %}
            <body gravcomp="1">
              <joint name="{{ name }} jaw{{ side }}" axis="{{ -side }} 0 0" armature="2e-6"
                     range="0 {{ tool.jaw_limits[1] / 2 }}" solreflimit="0.004 1"/>
              <geom name="{{ name }} jaw{{ side }}" type="mesh" mesh="jaw{{ side }}" mass="0.0002"/>
            </body>
            {%- endfor %}
          </body>
        </body>
      </body>
    </body>
    </frame>
    {%- endfor %}
  </worldbody>

  {#- The gains are plausible, not measured on a real arm. #}
  <actuator>
    {%- for name in robot.arms %}
    <position joint="{{ name }} yaw" kp="60" kv="1.5"/>
    <position joint="{{ name }} pitch" kp="60" kv="1.5"/>
    <position joint="{{ name }} insertion" kp="3000" kv="60"/>
    {%- for joint in ("roll", "wrist_pitch", "wrist_yaw") %}
    <position joint="{{ name }} {{ joint }}" kp="1" kv="0.02"/>
    {%- endfor %}
    {%- for side in (1, -1) %}
    <position joint="{{ name }} jaw{{ side }}" kp="0.02" kv="0.0004"/>
    {%- endfor %}
    {%- endfor %}
  </actuator>
</mujoco>
