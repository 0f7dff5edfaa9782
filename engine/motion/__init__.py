"""From a Plan and a grasp to frames."""
