// Package replica lets several servers share one database. Each key, such as a learner, is held by one replica at a
// time, under a lease. The other replicas forward its requests there.
//
// A key moves in one of two ways. Normally its holder saves it, drops it from memory and passes the lease on.
// If the save fails, the key stays where it is. A key is taken by force only if all of these are true:
//
//   - Its holder has sent the database no heartbeat for [store.LeaseTime].
//   - The replica that wants the key has reached the database for all of that time. After an outage of the database,
//     every heartbeat is old, even the heartbeats of healthy replicas.
//   - The holder does not answer the other replica either, or answers that it has nothing left to save for the key.
//
// A replica that reaches the database again keeps the keys that no other replica took. If it has unsaved work for a
// key that was taken, it asks for the key back, saves the work, and releases the key again.
package replica
