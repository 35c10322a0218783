"""Autonomous peg transfer. `--show-args` describes the arguments."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from surgical_autonomy.ros.graph import ARGUMENTS, RESPAWN_SECONDS, NodeSpec, nodes, with_defaults


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(
            name,
            default_value=default,
            description=description + (f" One of: {', '.join(choices)}." if choices else ""),
        )
        for name, (default, description, choices) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_nodes)])


def start_nodes(context: LaunchContext) -> list[Node]:
    arguments = with_defaults({name: context.launch_configurations[name] for name in ARGUMENTS})
    specs = nodes(arguments)
    return [*map(part, specs), *([rviz(specs[0])] if arguments["rviz"] == "true" else [])]


def part(spec: NodeSpec) -> Node:
    def on_exit(event: ProcessExited, context: LaunchContext) -> Shutdown | LogInfo | None:
        if context.is_shutdown:
            return None
        if spec.ends_launch(event.returncode):
            return Shutdown(reason=f"{spec.name} ended")
        return LogInfo(msg=spec.loss())

    # With no stated type, launch would read a folder named 2024 as a number.
    typed = {key: ParameterValue(v, value_type=type(v)) for key, v in spec.parameters.items()}
    return Node(
        package="surgical_autonomy",
        executable=spec.name,
        parameters=[typed],
        ros_arguments=["--log-level", spec.log_level],
        on_exit=on_exit,
        respawn=spec.respawn,
        respawn_delay=RESPAWN_SECONDS,
        **placement(spec),
    )


def rviz(beside: NodeSpec) -> Node:
    view = Path(get_package_share_directory("surgical_autonomy"), "config", "peg_transfer.rviz")
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(view)],
        parameters=[{"use_sim_time": beside.parameters["use_sim_time"]}],
        **placement(beside),
    )


def placement(spec: NodeSpec) -> dict[str, object]:
    return {
        "namespace": spec.namespace,
        "remappings": list(spec.remappings.items()),
        "additional_env": spec.environment,
        "output": "screen",
    }
