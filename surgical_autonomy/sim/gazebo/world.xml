{#- The SDF world, filled in by description.py. -#}
{%- macro material(colour) %}
  {%- set levels %}{% for level in colour %}{{ ((level / 255) ** 2.2) | round(4) }} {% endfor %}1{% endset -%}
  <material><ambient>{{ levels }}</ambient><diffuse>{{ levels }}</diffuse></material>
{%- endmacro %}
{%- macro visual(name, pose, geometry, colour) -%}
        <visual name="{{ name }}">
          <pose>{{ pose | numbers }}</pose>
          <geometry>{{ geometry }}</geometry>
          {{ material(colour) }}
          <cast_shadows>false</cast_shadows>
        </visual>
{%- endmacro %}
{%- macro collision(name, pose, geometry, friction=0.3) -%}
        <collision name="{{ name }}">
          <pose>{{ pose | numbers }}</pose>
          <geometry>{{ geometry }}</geometry>
          <surface><friction><ode><mu>{{ friction }}</mu><mu2>{{ friction }}</mu2></ode></friction></surface>
        </collision>
{%- endmacro %}
{%- macro solid(name, z, geometry, colour, at=(0, 0)) -%}
        {{ visual(name, at + (z, 0, 0, 0), geometry, colour) }}
        {{ collision(name, at + (z, 0, 0, 0), geometry) }}
{%- endmacro %}
{%- macro box(size) %}<box><size>{{ size | numbers }}</size></box>{% endmacro %}
{%- macro rod(kind, diameter, length) -%}
  <{{ kind }}><radius>{{ diameter / 2 }}</radius><length>{{ length }}</length></{{ kind }}>
{%- endmacro %}
{%- macro mesh(name) %}<mesh><uri>{{ name }}.obj</uri></mesh>{% endmacro %}
{%- macro inertial(mass, moment) -%}
        <inertial>
          <mass>{{ mass }}</mass>
          <inertia><ixx>{{ moment }}</ixx><iyy>{{ moment }}</iyy><izz>{{ moment }}</izz></inertia>
        </inertial>
{%- endmacro %}
{%- macro touch_sensor(name) -%}
        <sensor name="touch" type="contact">
          <contact><collision>{{ name }}</collision><topic>/contacts</topic></contact>
        </sensor>
{%- endmacro -%}
<?xml version="1.0"?>
<sdf version="1.9">
  <world name="peg_transfer">
    <physics type="dart">
      <max_step_size>{{ step }}</max_step_size>
      <real_time_factor>{{ real_time_factor }}</real_time_factor>
    </physics>
    <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
    <plugin filename="gz-sim-contact-system" name="gz::sim::systems::Contact"/>
    <plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
    <plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors">
      <render_engine>ogre2</render_engine>
    </plugin>
    <scene>
      <ambient>0.6 0.6 0.6</ambient>
      <background>0.2 0.21 0.23</background>
      <shadows>false</shadows>
      <grid>false</grid>
    </scene>
    <light name="lamp" type="directional">
      <direction>{{ robot.camera.board_from_camera.rotation.T[2] | numbers }}</direction>
      <diffuse>1 1 1 1</diffuse>
      <specular>0.1 0.1 0.1 1</specular>
      <cast_shadows>false</cast_shadows>
    </light>

    <model name="camera">
      <static>true</static>
      <pose rotation_format="quat_xyzw">{{ camera | pose }}</pose>
      <link name="camera">
        <sensor name="rgbd" type="rgbd_camera">
          <topic>rgbd</topic>
          <update_rate>{{ camera_rate }}</update_rate>
          <camera>
            <horizontal_fov>{{ horizontal_field }}</horizontal_fov>
            <image>
              <width>{{ settings.image_width }}</width>
              <height>{{ settings.image_height }}</height>
              <anti_aliasing>0</anti_aliasing>
            </image>
            <clip><near>0.02</near><far>3</far></clip>
          </camera>
        </sensor>
      </link>
    </model>

    <model name="board">
      <static>true</static>
      <link name="board">
        {{ solid("table", -0.015, box((1.2, 1.2, 0.02)), (51, 54, 59)) }}
        {{ solid("board", -0.01, box(board.size + (0.02,)), board.colour) }}
        {%- set size = board.peg_size %}
        {%- for name, peg in board.pegs.items() %}
        {{ solid(name ~ "_peg", size.height / 2, rod("cylinder", size.diameter, size.height), peg.colour, peg.at) }}
        {%- endfor %}
      </link>
    </model>
    {%- for name, at in rings.items() %}

    <model name="{{ name }}_ring">
      <pose>{{ at | numbers }} {{ board.ring_size.section / 2 }} 0 0 0</pose>
      <link name="{{ name }}_ring">
        {{ inertial(0.0005, 0.0005 * board.ring_size.radius ** 2 * 0.75) }}
        {{ visual("ring", (0,) * 6, mesh("ring"), board.rings[name].colour) }}
        {%- for pose in chain.poses %}
        {{ collision("tube" ~ loop.index, pose, rod("capsule", board.ring_size.section, chain.length)) }}
        {%- endfor %}
      </link>
    </model>
    {%- endfor %}
    {%- set steel = (158, 161, 168) %}
    {%- for name, arm in robot.arms.items() %}
    {%- set tool = robot.tool_of(name) %}

    <!-- SDF cannot give a joint a first position, so each is at zero when the arm is parked. -->
    <model name="{{ name }}">
      <pose rotation_format="quat_xyzw">{{ arm.board_from_base | pose }}</pose>
      <link name="base">
        {{ inertial(0.01, 1e-6) }}
      </link>
      <joint name="mount" type="fixed"><parent>world</parent><child>base</child></joint>
      {%- for joint in joints[name] %}
      <joint name="{{ joint.name }}" type="{{ 'prismatic' if joint.name == 'insertion' else 'revolute' }}">
        <parent>{{ joint.parent }}</parent>
        <child>{{ joint.name }}_link</child>
        <axis>
          <xyz>{{ joint.axis | numbers }}</xyz>
          <limit><lower>{{ joint.limits[0] }}</lower><upper>{{ joint.limits[1] }}</upper></limit>
        </axis>
      </joint>
      <link name="{{ joint.name }}_link">
        <pose relative_to="{{ joint.parent }}">{{ joint.pose | numbers }}</pose>
        <gravity>false</gravity>
        {{ inertial(joint.drive.mass, joint.drive.moment) }}
        {%- if joint.name == "roll" %}
        {%- set length = 0.25 - tool.shaft_diameter / 4 %}
        {{ solid("shaft", length / 2 - 0.25, rod("capsule", tool.shaft_diameter, length), (31, 31, 33)) }}
        {{ touch_sensor("shaft") }}
        {%- elif joint.name == "wrist_pitch" %}
        {%- set length = tool.wrist_length - tool.wrist_diameter / 4 %}
        {{ solid("wrist", length / 2, rod("capsule", tool.wrist_diameter, length), steel) }}
        {{ touch_sensor("wrist") }}
        {%- elif joint.name in jaws %}
        {%- set middle = (0, jaws[joint.name] * jaw_box[1] / 2, tool.jaw_length / 2, 0, 0, 0) %}
        {{ visual("jaw", (0, 0, 0, 0, 0, 0 if jaws[joint.name] > 0 else pi), mesh("jaw"), steel) }}
        {{ collision("jaw", middle, box(jaw_box + (tool.jaw_length,)), 1) }}
        {{ touch_sensor("jaw") }}
        {%- endif %}
      </link>
      {%- endfor %}
      {%- for ring in rings %}
      <plugin filename="gz-sim-detachable-joint-system" name="gz::sim::systems::DetachableJoint">
        <parent_link>wrist_yaw_link</parent_link>
        <child_model>{{ ring }}_ring</child_model>
        <child_link>{{ ring }}_ring</child_link>
        <attach_topic>/{{ name }}/{{ ring }}/attach</attach_topic>
        <detach_topic>/{{ name }}/{{ ring }}/detach</detach_topic>
        <output_topic>/{{ name }}/{{ ring }}/state</output_topic>
      </plugin>
      {%- endfor %}
    </model>
    {%- endfor %}
  </world>
</sdf>
