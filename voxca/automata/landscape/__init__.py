"""The landscape family: trees that live among the sandbox's matter."""
