package sim

// heapFloorBytes is added to what the garbage collector takes to be live.
const heapFloorBytes = 48 << 20

// heapFloor spaces collections out. Clusters are small, and the API server makes a few hundred
// kilobytes of garbage for each write, so a process with few of them would collect all the time.
// Nothing reads or writes it, and it holds no pointers to scan. Unlike a higher GOGC, its cost
// does not grow with the number of clusters, and it leaves the process's settings alone.
var heapFloor []byte //nolint:unused // It only has to be reachable.
