// Package replica lets several servers share one database. Each key, such as a learner, is held by one replica at a
// time, under a lease. The other replicas forward its requests there.
//
// A key moves in one of two ways. Normally its holder saves it, drops it from memory and passes the lease on.
// If the save fails, the key stays where it is. A key is taken by force only if all of these are true:
//
//   - Its holder has sent the database no heartbeat for [store.LeaseTime].
//   - The replica that wants it has reached the database for all of that time. After an outage of the database,
//     every heartbeat is old, and that says nothing about the replicas.
//   - The holder does not answer the other replica either, or answers that it has nothing of the key left to save.
//
// A replica that comes back keeps the keys that nobody took. If it has unsaved work for a key that was taken,
// it asks for the key back, saves the work, and lets the key go again.
package replica
