// The store's status, and the marks that voxca/compute/store/marks.py describes.
#pragma buffer int status
#pragma buffer uint marks
#pragma scalar int regions

#define MARK(of_sweep, brick) marks[(of_sweep) * regions * (REGION + 1) + (brick)]
#define FLAG(of_sweep, region) MARK(of_sweep, regions * REGION + (region))
