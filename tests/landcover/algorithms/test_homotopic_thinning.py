import numpy as np
from scipy import ndimage
from skimage.measure import euler_number

from fourlens.landcover.algorithms.homotopic_thinning import thin


def test_parts_and_holes_are_kept_by_lines_one_pixel_wide():
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(120, 120)), 3)
    shape = np.pad(noise > -0.02, 1)
    skeleton = thin(ndimage.distance_transform_edt(shape))
    assert not (skeleton & ~shape).any()
    assert ndimage.label(skeleton, np.ones((3, 3)))[1] == ndimage.label(shape, np.ones((3, 3)))[1]
    assert euler_number(skeleton) == euler_number(shape)
    assert not ndimage.binary_erosion(skeleton, np.ones((2, 3))).any()
