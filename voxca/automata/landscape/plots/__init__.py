"""Where trees grow, apart from the matter: what a plot is told of the world, and what it gives back."""
