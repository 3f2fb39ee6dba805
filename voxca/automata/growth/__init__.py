"""The weighted-kernel automaton that grows trees."""
