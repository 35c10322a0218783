"""The values that all parts share: board, robot, scene, fluents, actions, plans and statuses."""
