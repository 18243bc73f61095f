"""The density rule, the visual rule, the model, impurity learning and the keep-or-drop decision. Pure."""
