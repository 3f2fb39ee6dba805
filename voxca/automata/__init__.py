"""The families of automata. Each is a package with a rule, a simulation, and one line in `registry`."""
