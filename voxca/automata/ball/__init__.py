"""A rippling ball made on the device, for loading the renderers. Its state is its generation."""
