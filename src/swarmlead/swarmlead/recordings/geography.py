"""Longitude and latitude to metres."""

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.recording import counted
from swarmlead.recordings.samples import Samples


def project(samples: Samples) -> None:
    """Metres east and north of the median position, in an azimuthal equidistant projection."""
    from pyproj import Proj

    lon, lat = samples.x, samples.y
    unfixed = (lon == 0) & (lat == 0)  # what a receiver writes before its first fix
    fixed = samples.present & ~unfixed
    for row in np.flatnonzero(fixed & ((abs(lon) > 360) | (abs(lat) > 90)))[:1]:
        raise InputError(
            f"longitude {lon[row]:.10g}, latitude {lat[row]:.10g} is no place in decimal degrees"
        )
    if not fixed.any():
        raise InputError("it holds no position but 0, 0")
    if unfixed.any():
        samples.notes.append(f"{counted(int(unfixed.sum()), 'sample')} at 0, 0 set aside")
    lon, lat = lon[fixed], lat[fixed]
    if np.ptp(lon % 360) < np.ptp(lon) - 1:  # astride the date line
        lon = lon % 360
    origin = round((float(np.median(lon)) + 180) % 360 - 180, 6), round(float(np.median(lat)), 6)
    samples.x, samples.y = np.full((2, len(fixed)), np.nan)
    plane = Proj(proj="aeqd", lon_0=origin[0], lat_0=origin[1], ellps="WGS84")
    east, north = plane(np.append(lon, lon[0]), np.append(lat, lat[0]))  # one alone gives scalars
    samples.x[fixed], samples.y[fixed], samples.unit = east[:-1], north[:-1], "m"
    samples.notes.append("x is east and y north of longitude {}, latitude {}".format(*origin))
