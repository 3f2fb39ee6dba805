"""A fluid that creeps over terrain, with emitters that feed it and units that fight it."""
