"""Every action, by its name. Each family has its own table."""

from .flight_actions import FLIGHT_ACTIONS
from .handling import IMPLIED, MOVED, NAMED
from .joint_actions import JOINT_ACTIONS
from .loop_actions import LOOP_ACTIONS
from .tool_actions import TOOL_ACTIONS
from .touch_actions import TOUCH_ACTIONS

ACTIONS = NAMED | MOVED | IMPLIED | JOINT_ACTIONS | TOUCH_ACTIONS | FLIGHT_ACTIONS | TOOL_ACTIONS | LOOP_ACTIONS
