package replica

// These headers are sent between replicas. They are trusted only on the peer port, and only with the right secret.
const (
	secretHeader = "Oplab-Secret"

	// These headers ask a question about a key, and name the replica that asks.
	askHeader       = "Oplab-Ask"
	keyHeader       = "Oplab-Key"
	successorHeader = "Oplab-Heir"

	// This response header holds the text of an UnsavedError.
	unsavedHeader = "Oplab-Unsaved"

	// These headers are added to a visitor's request when it is forwarded.
	clientHeader = "Oplab-Client"
	schemeHeader = "Oplab-Scheme"
	hopsHeader   = "Oplab-Hops"
)

// These are the values of askHeader.
const (
	askHolds    = "holds"
	askHandOver = "hand-over"
)
