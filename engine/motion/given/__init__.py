"""Motion for a grasp or a path that the user gives."""
