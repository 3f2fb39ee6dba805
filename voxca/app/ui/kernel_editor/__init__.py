"""The panel's section for growth rules: the kernel editor, and Mutate."""
