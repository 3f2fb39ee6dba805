"""How the window was looking at a world, as it is kept in the notes of a .voxca file."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from voxca.render.options import Aperture, FieldOfView, Focus, Pitch, Place
from voxca.render.settings import Backdrop, Settings

_Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
_KEY = "viewpoint"
KEPT_SETTINGS = ("sun_azimuth", "sun_elevation", "backdrop", "exposure", "haze", "aperture", "focus")


class Viewpoint(BaseModel):
    """Angles are in degrees, as `Camera` and `Settings` have them. Keys of later releases are ignored."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    position: Place
    yaw: float
    pitch: Pitch
    fov: FieldOfView
    map_centre: tuple[_Coordinate, _Coordinate]
    map_zoom: float = Field(ge=1e-3, le=1e5)
    """Pixels to a cell."""
    sun_azimuth: float
    sun_elevation: Pitch
    backdrop: Backdrop = Settings.backdrop
    exposure: float = Field(Settings.exposure, ge=-10, le=10)
    haze: float = Field(Settings.haze, ge=0, le=100)
    aperture: Aperture = Settings.aperture
    focus: Focus | None = None

    def notes(self) -> dict[str, Any]:
        return {_KEY: self.model_dump(mode="json")}

    @classmethod
    def from_notes(cls, notes: dict[str, Any]) -> "Viewpoint | None":
        """None if there is none, or it is damaged: the world is worth opening without it."""
        try:
            return cls.model_validate(notes[_KEY])
        except (KeyError, ValidationError):
            return None
