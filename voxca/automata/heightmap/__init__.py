"""What the creeper and the river share. Each is a *map*: a value for each column of the world, [z, x].

A column is ground, with one stretch of something else on top. The *relief* is the 3D volume that they make.
"""
