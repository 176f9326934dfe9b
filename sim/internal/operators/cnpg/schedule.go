package cnpg

import (
	"strconv"

	"github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"oplab/internal/cluster/object"
	"oplab/sim/internal/loop"
	"oplab/sim/internal/operators/kit"
)

// scheduledBackup creates Backups on a schedule, as a CronJob creates Jobs.
type scheduledBackup struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		backupSpec
		Schedule  string `json:"schedule"`
		Immediate bool   `json:"immediate"`
		Suspend   bool   `json:"suspend"`
		Owner     string `json:"backupOwnerReference"`
	} `json:"spec"`
	Status struct {
		LastCheckTime    metav1.Time `json:"lastCheckTime,omitzero"`
		LastScheduleTime metav1.Time `json:"lastScheduleTime,omitzero"`
		NextScheduleTime metav1.Time `json:"nextScheduleTime,omitzero"`
	} `json:"status,omitzero"`
}

func (*scheduledBackup) CustomKind() schema.GroupVersionKind {
	return group.WithKind("ScheduledBackup")
}

// schedules parses a schedule whose first field is the seconds.
// A CronJob's schedule with five fields is also accepted, but it runs much more often here.
var schedules = cron.NewParser(
	cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.DowOptional | cron.Descriptor,
)

func parseSchedule(text string) (cron.Schedule, error) { return schedules.Parse("TZ=UTC " + text) }

// reconcileSchedule creates a Backup if one is due, and asks to be called again when the next one is due.
func reconcileSchedule(c *loop.Context, s *scheduledBackup) (loop.Result, error) {
	schedule, err := parseSchedule(s.Spec.Schedule)
	if err != nil || s.Spec.Suspend {
		return kit.NothingToDo("nothing", "no schedule"), nil //nolint:nilerr // Only a change of spec can help.
	}
	next := new(*s)
	result := kit.Wait("the next backup", "not due")
	status := &next.Status
	first := status.LastCheckTime.IsZero()
	if first {
		status.LastCheckTime = c.Timestamp()
	}
	due := schedule.Next(status.LastCheckTime.Time)
	immediate := first && s.Spec.Immediate
	if immediate {
		due = status.LastCheckTime.Time
	}
	if !due.IsZero() && !due.After(c.Now()) {
		name := s.Name + "-" + due.UTC().Format("20060102150405")
		if _, err := kit.CreateOrUpdateAll(c, kit.Once{Object: s.backup(c, name, immediate)}); err != nil {
			return loop.Result{}, err
		}
		result, _ = kit.Act("a backup", "one is due", "add 1", "create "+name, "created "+name, nil)
		status.LastCheckTime = c.Timestamp()
		status.LastScheduleTime = metav1.NewTime(due)
	}
	status.NextScheduleTime.Time = schedule.Next(status.LastCheckTime.Time)
	if !status.NextScheduleTime.Equal(&s.Status.NextScheduleTime) {
		c.Event(s, "BackupSchedule", "Next backup scheduled by %v", status.NextScheduleTime.UTC())
	}
	result.RequeueAfter = status.NextScheduleTime.Sub(c.Now())
	return result, c.Patch(s, next, "status")
}

func (s *scheduledBackup) backup(c *loop.Context, name string, immediate bool) *backup {
	b := &backup{
		Spec: s.Spec.backupSpec,
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: name, Labels: map[string]string{
			"cnpg.io/scheduled-backup": s.Name,
			"cnpg.io/immediateBackup":  strconv.FormatBool(immediate),
			labelCluster:               s.Spec.Cluster.Name,
		}},
	}
	if db := object.Get[cluster](c, s.Namespace, s.Spec.Cluster.Name); db != nil && s.Spec.Owner == "cluster" {
		b.OwnerReferences = loop.ControlledBy(db)
	} else if s.Spec.Owner == "self" {
		b.OwnerReferences = loop.ControlledBy(s)
	}
	return b
}
