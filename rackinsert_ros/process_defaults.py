"""The environment of workers and nodes, where the user has not set these variables.

The cores are shared out by process, and a controller gives the same result in each of them.
"""

PROCESS_DEFAULTS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "LP_NUM_THREADS": "0",  # Mesa's software renderer then draws on the calling thread
    "PYTHONHASHSEED": "0",
}
