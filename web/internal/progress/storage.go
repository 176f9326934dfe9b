package progress

import (
	"fmt"
	"time"
)

// ShareLifetime is how long a shared cluster is kept.
const ShareLifetime = 30 * 24 * time.Hour

// BudgetError means that a state was refused for its size. Its text completes a sentence that ends in "because".
type BudgetError string

func (e BudgetError) Error() string { return string(e) }

// Usage is how many bytes a learner has stored, and how many they may store.
type Usage struct {
	Used, Limit int64
	// Largest is the id of their largest lesson, if they have any.
	Largest     string
	LargestSize int64
}

// Copy is an earlier version of a learner's lesson. It is kept when two versions that both hold work are merged.
type Copy struct {
	ID, Lesson string
	// Changed is when the learner last changed something in this version.
	Changed time.Time
	Size    int64
}

// ShareInfo describes a shared cluster to the learner who shared it. Its ID does not open the cluster.
type ShareInfo struct {
	ID   string
	Made time.Time
	Size int64
}

// Link is a learner's private link. The zero value means that they have no link that works.
type Link struct {
	// Code is empty unless the browser that asks is the one that made the link.
	Code    string
	Expires time.Time
}

// FormatSize returns a number of bytes in KiB or MiB, for people to read.
func FormatSize(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", (bytes+1023)/1024)
	}
	return fmt.Sprintf("%.4g MiB", float64(bytes*10>>20)/10)
}
