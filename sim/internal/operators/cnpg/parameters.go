package cnpg

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var defaultParameters = map[string]string{"wal_level": "logical", "wal_keep_size": "512MB", "archive_timeout": "5min"}

// restartParameters are the common parameters that PostgreSQL reads only when it starts. It reloads the others.
var restartParameters = strings.Fields(`autovacuum_freeze_max_age autovacuum_multixact_freeze_max_age
	dynamic_shared_memory_type huge_page_size huge_pages io_method max_connections max_files_per_process
	max_locks_per_transaction max_logical_replication_workers max_pred_locks_per_transaction
	max_prepared_transactions max_replication_slots max_wal_senders max_worker_processes pg_stat_statements.max
	reserved_connections shared_buffers shared_memory_type superuser_reserved_connections track_activity_query_size
	track_commit_timestamp wal_buffers wal_level wal_log_hints`)

// startupParameters lists the restartParameters that a Cluster has changed, such as "max_connections=200".
func startupParameters(db *cluster) string {
	changed := labels.Set{}
	for _, name := range restartParameters {
		if value := db.Spec.PostgreSQL.Parameters[name]; value != defaultParameters[name] {
			changed[name] = value
		}
	}
	return changed.String()
}

// fixedParameters are the parameters that only the operator may set.
var fixedParameters = strings.Fields(`allow_system_table_mods archive_cleanup_command archive_command archive_mode
	bonjour bonjour_name cluster_name config_file data_directory data_sync_retry event_source external_pid_file
	hba_file hot_standby ident_file jit_provider listen_addresses log_destination log_directory log_file_mode
	log_filename log_rotation_age log_rotation_size log_truncate_on_rotation logging_collector
	pg_failover_slots.primary_dsn pg_failover_slots.standby_slot_names port primary_conninfo primary_slot_name
	promote_trigger_file recovery_end_command recovery_min_apply_delay recovery_target recovery_target_action
	recovery_target_inclusive recovery_target_lsn recovery_target_name recovery_target_time recovery_target_timeline
	recovery_target_xid restart_after_crash restore_command shared_preload_libraries ssl ssl_ca_file ssl_cert_file
	ssl_crl_file ssl_dh_params_file ssl_ecdh_curve ssl_key_file ssl_passphrase_command
	ssl_passphrase_command_supports_reload ssl_prefer_server_ciphers stats_temp_directory synchronized_standby_slots
	synchronous_standby_names syslog_facility syslog_ident syslog_sequence_numbers syslog_split_messages
	temp_tablespaces unix_socket_directories unix_socket_group unix_socket_permissions`)

// fixedValues has the values that the real operator writes into a Cluster for some of the fixedParameters.
// A manifest that was exported from a real cluster repeats them, and that is allowed.
var fixedValues = map[string]string{
	"archive_mode":             "on",
	"log_destination":          "csvlog",
	"log_directory":            "/controller/log",
	"log_filename":             "postgres",
	"log_rotation_age":         "0",
	"log_rotation_size":        "0",
	"log_truncate_on_rotation": "false",
	"logging_collector":        "on",
	"shared_preload_libraries": "",
}

var (
	parametersPath = field.NewPath("spec", "postgresql", "parameters")
	parameterName  = regexp.MustCompile(`^[A-Za-z_][\w$]*(\.[A-Za-z_][\w$]*)?$`)
)

// checkParameters follows validateConfiguration.
func (p *problems) checkParameters(db *cluster) {
	parameters := db.Spec.PostgreSQL.Parameters
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		p.invalidIf(!parameterName.MatchString(name), parametersPath.Child(name), name,
			"must be a valid PostgreSQL configuration parameter name "+
				"(a GUC name, optionally namespaced with a single dot)")
		fixed, known := fixedValues[name]
		p.invalidIf(slices.Contains(fixedParameters, name) && (!known || parameters[name] != fixed),
			parametersPath.Child(name), parameters[name], "Can't set fixed configuration parameter")
	}
	p.checkWALLevel(db)
	if text := parameters["shared_buffers"]; text != "" {
		p.invalidIf(parseSize(text) == nil, parametersPath.Child("shared_buffers"), "shared_buffers",
			"Invalid value for configuration parameter shared_buffers. More info on accepted values format: "+
				"https://www.postgresql.org/docs/current/config-setting.html#CONFIG-SETTING-NAMES-VALUES")
	}
	for _, name := range []string{"hot_standby_feedback", "sync_replication_slots", "wal_log_hints"} {
		text, set := parameters[name]
		_, valid := booleans[strings.ToLower(text)]
		p.invalidIf(set && !valid, parametersPath.Child(name), text,
			"invalid `"+name+"` value. Must be a postgres boolean")
	}
	hints := parameters["wal_log_hints"]
	on, valid := booleans[strings.ToLower(hints)]
	p.invalidIf(valid && !on && db.Spec.Instances > 1, parametersPath.Child("wal_log_hints"), hints,
		"`wal_log_hints` must be set to `on` when `instances` > 1")
	p.checkWALSizes(parameters)
}

func (p *problems) checkWALLevel(db *cluster) {
	parameters := labels.Merge(defaultParameters, db.Spec.PostgreSQL.Parameters)
	level := parameters["wal_level"]
	path := parametersPath.Child("wal_level")
	p.invalidIf(!slices.Contains([]string{"logical", "replica", "minimal"}, level), path, level,
		"unrecognized `wal_level` value - allowed values: `logical`, `replica`, `minimal`")
	if level != "minimal" {
		return
	}
	archives := db.Annotations["cnpg.io/skipWalArchiving"] != "enabled"
	p.invalidIf(archives || db.Spec.Instances > 1, path, level,
		"`wal_level` should be set at `logical` or `replica` when `archive_mode` is `on`, "+
			"'.instances' field is greater than 1, or this is a replica cluster")
	p.invalidIf(parameters["max_wal_senders"] != "0", parametersPath.Child("max_wal_senders"), level,
		"`max_wal_senders` should be set at `0` when `wal_level` is `minimal`")
}

func (p *problems) checkWALSizes(parameters map[string]string) {
	read := func(name, fallback string) (string, *resource.Quantity) {
		text := cmp.Or(parameters[name], fallback)
		size := parseSize(text)
		p.invalidIf(size == nil, parametersPath.Child(name), text, "Invalid value for configuration parameter "+name)
		return text, size
	}
	text, least := read("min_wal_size", "80MB")
	_, most := read("max_wal_size", "1GB")
	// The real message has the same misspelling.
	p.invalidIf(least != nil && most != nil && least.Cmp(*most) >= 0, parametersPath.Child("min_wal_size"), text,
		"Invalid vale. Parameter min_wal_size (default 80MB) should be smaller than parameter max_wal_size "+
			"(default 1GB)")
}

// booleans has the ways to write a Boolean in PostgreSQL's configuration.
var booleans = map[string]bool{
	"1": true, "on": true, "t": true, "tr": true, "tru": true, "true": true, "y": true, "ye": true, "yes": true,
	"0": false, "of": false, "off": false, "f": false, "fa": false, "fal": false, "fals": false, "false": false,
	"n": false, "no": false,
}

var sizeWithUnit = regexp.MustCompile(`^([\d.]+) *(?:([kKMGT])B|(B))?$`)

// parseSize reads a size such as 256MB, or returns nil. The operator takes a number without a unit for megabytes.
func parseSize(text string) *resource.Quantity {
	match := sizeWithUnit.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	suffix := strings.ToUpper(cmp.Or(match[2], "M")) + "i"
	if match[3] != "" {
		suffix = ""
	}
	size, err := resource.ParseQuantity(match[1] + suffix)
	if err != nil {
		return nil
	}
	return &size
}

func parameterWarnings(parameters map[string]string) []string {
	text := parameters["shared_buffers"]
	if _, err := strconv.Atoi(text); err != nil {
		return nil
	}
	const format = "`shared_buffers` value '%s' is missing a unit (e.g., MB, GB). While this is currently allowed, " +
		"future releases will require an explicit unit. Please update your configuration to specify a valid unit, " +
		"such as '%[1]sMB'."
	return []string{fmt.Sprintf(format, text)}
}
