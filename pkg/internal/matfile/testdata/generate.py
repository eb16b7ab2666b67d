"""Write the MAT-files that the tests read. Run it in this folder, with SciPy."""

import numpy as np
from scipy.io import savemat

row, column, frame = np.indices((6, 8, 3))
axis, point, time = np.indices((2, 7, 3))
variables: dict[str, object] = {
    "note": "skipped",
    "z": np.array([1 + 2j]),
    "data": (100 * frame + 8 * row + column).astype(np.uint8),
    "truepts": 1.25 + 2.0 * axis + 0.5 * point + time,
    "shorts": np.array([[-3, 4]], dtype=np.int16),
    "singles": np.array([[0.5]], dtype=np.float32),
    "results": np.array([{"res": np.array([[1.0, 2, 3, 4], [5, 6, 7, 8]]), "type": "rect"}], dtype=object),
}
savemat("plain.mat", variables, do_compression=False)
savemat("compressed.mat", variables, do_compression=True)
