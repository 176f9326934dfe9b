package class

import (
	"encoding/json"
	"log/slog"
	"maps"
	"time"

	"oplab/web/internal/store"
)

// A change takes effect in memory at once, and is saved in the background. So no page waits for the database.
// While saves fail, the class keeps its changes, tries again, and says so on every page.

// retryAfter is the time between a failed save and the next try.
const retryAfter = time.Second

// stateKey stands for the class's own state among the keys of the members.
const stateKey = ""

// markUnsaved arranges to save a member's record, or the state. It is called with c.mu held.
func (c *Class) markUnsaved(key string) {
	c.unsaved[key] = true
	c.saveIn(0)
}

// saveIn is called with c.mu held.
func (c *Class) saveIn(wait time.Duration) {
	if c.saveTimer == nil && !c.closed {
		c.saveTimer = time.AfterFunc(wait, func() {
			_ = c.Save() // Save has reported a failure, and has arranged another try.
		})
	}
}

// Save returns when every change so far is in the database, or could not be written.
func (c *Class) Save() error {
	c.saving.Lock()
	defer c.saving.Unlock()
	return c.save()
}

// save is called with c.saving held.
func (c *Class) save() error {
	changes, keys := c.takeUnsaved()
	if len(keys) == 0 {
		return nil
	}
	err := c.store.SaveClass(c.ID, changes)

	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		c.setSaveFailure("")
		return nil
	}
	if c.saveFailure == "" {
		slog.Error("a class could not be saved", "id", c.ID, "error", err)
	}
	c.setSaveFailure(store.Cause(err))
	maps.Copy(c.unsaved, keys)
	c.saveIn(retryAfter)
	return store.Explain(err)
}

// setSaveFailure is called with c.mu held.
func (c *Class) setSaveFailure(cause string) {
	if c.saveFailure != cause {
		c.saveFailure = cause
		c.notifyAll()
	}
}

func (c *Class) takeUnsaved() (changes store.SavedClass, keys map[string]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopSaveTimer()
	if c.ended || c.closed {
		return changes, nil
	}
	keys, c.unsaved = c.unsaved, map[string]bool{}
	changes.Members = map[string]string{}
	for key := range keys {
		switch m := c.members[key]; {
		case key == stateKey:
			changes.State = encode(c.state)
		case m != nil:
			changes.Members[key] = encode(m.Record)
		default:
			changes.Members[key] = ""
		}
	}
	return changes, keys
}

// stopSaveTimer is called with c.mu held.
func (c *Class) stopSaveTimer() {
	if c.saveTimer != nil {
		c.saveTimer.Stop()
		c.saveTimer = nil
	}
}

// close saves the class for the last time. It writes nothing afterwards, because another replica may have the class.
func (c *Class) close() error {
	c.saving.Lock()
	defer c.saving.Unlock()
	err := c.save()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.stopSaveTimer()
	return err
}

// end deletes the class from the database, and then tells its pages.
func (c *Class) end() error {
	c.saving.Lock()
	defer c.saving.Unlock()
	if err := c.store.DeleteClass(c.ID); err != nil {
		return store.Explain(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
	c.notifyAll()
	return nil
}

func encode(value any) string {
	data, _ := json.Marshal(value) // These types hold nothing that JSON cannot.
	return string(data)
}
