// Package platform holds everything that workers need from the operating system.
// It imports no other package of this project, so it is quick to vet for another system.
package platform
