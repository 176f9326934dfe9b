// Package platform holds all that workers need of the operating system.
// It imports nothing of the project's, so checking it for another system is quick.
package platform
