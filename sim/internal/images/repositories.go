package images

import "strings"

// labRegistry holds the images that the lab invented. It has no repositories but those that are listed here.
const labRegistry = "oplab.example/"

const (
	postgresVersions = "8.4 9.0-6.0-25 10.0-23 11.0-22 12.0-22 13.0-23 14-24.0-30"
	mysqlVersions    = "5.5-7.0-62 8.0.0-50 8.1-4.0-30 9-12.0-9.0-30 26-35"
	istioVersions    = "0.1-8 1.0-45.0-30"
)

var certManager = tags{prefix: "v", versions: "0.1-16 1.0-35.0-20"}

// repositories holds the tags of well-known images. A series that has ended has its last release here.
// The ranges of the other series leave room for the releases of the next few years.
var repositories = map[string]tags{
	"alpine":  {versions: "2.6-7 3.1-35.0-20", variants: "edge"},
	"busybox": {versions: "1.21-45.0-5", variants: "glibc uclibc musl unstable ubuntu buildroot"},
	"centos":  {versions: "5-8"},
	"debian":  {versions: "6-16"},
	"golang":  {versions: "1.2-40.0-25"},
	"httpd":   {versions: "2.2.0-34 2.4.0-90 2.6", variants: "alpine"},
	"mariadb": {versions: "5.5 10-16"},
	"mongo":   {versions: "2-12"},
	"mysql":   {versions: mysqlVersions, variants: "oracle oraclelinux debian lts innovation"},
	"nginx": {
		versions: "1.6.0-3 1.7.0-12 1.8.0-1 1.9.0-15 1.10.0-3 1.11.0-13 1.12.0-2 1.13.0-12 1.14.0-2 1.15.0-12 " +
			"1.16.0-1 1.17.0-10 1.18.0 1.19.0-10 1.20.0-2 1.21.0-6 1.22.0-1 1.23.0-4 1.24.0 1.25.0-5 1.26.0-3 " +
			"1.27.0-5 1.28-39.0-15",
		variants: "mainline perl otel",
	},
	"node":     {versions: "0.8-12 4-35"},
	"postgres": {versions: postgresVersions, variants: "alpine"},
	"python":   {versions: "2.7.0-18 3.2-20.0-30", variants: "onbuild"},
	"rabbitmq": {versions: "3-6"},
	"redis":    {versions: "2.6-8 3.0-2 4.0 5.0 6.0-2 7.0-4 8-12.0-20", variants: "m M"},
	"ubuntu": {
		versions: "10-32.4 12-32.10",
		variants: "rolling devel lucid precise quantal raring saucy trusty utopic vivid wily xenial yakkety zesty " +
			"artful bionic cosmic disco eoan focal groovy hirsute impish jammy kinetic lunar mantic noble oracular " +
			"plucky questing resolute stonking",
	},

	"container-registry.oracle.com/mysql/community-operator": {versions: mysqlVersions},
	"container-registry.oracle.com/mysql/community-router":   {versions: mysqlVersions},
	"container-registry.oracle.com/mysql/community-server":   {versions: mysqlVersions},
	"docker.io/grafana/grafana":                              {versions: "1-18.0-9.0-30"},
	"ghcr.io/cloudnative-pg/cloudnative-pg":                  {versions: "1.14-45.0-12"},
	"ghcr.io/cloudnative-pg/postgis":                         {versions: postgresVersions},
	"ghcr.io/cloudnative-pg/postgresql":                      {versions: postgresVersions},
	"ghcr.io/dexidp/dex":                                     {prefix: "v", versions: "2.0-60.0-10 3"},
	"ghcr.io/grafana/grafana-operator":                       {prefix: "v", versions: "4 5.0-45.0-15 6"},
	"quay.io/argoproj/argocd":                                {prefix: "v", versions: "0-4.0-20.0-40"},
	"quay.io/argoprojlabs/argocd-operator":                   {prefix: "v", versions: "0.0-35.0-20 1"},
	"quay.io/coreos/etcd":                                    {prefix: "v", versions: "0.4-5 2.0-3 3.0-10.0-60"},
	"quay.io/coreos/etcd-operator":                           {prefix: "v", versions: "0.1-8 0.9.0-4"},
	"quay.io/jetstack/cert-manager-acmesolver":               certManager,
	"quay.io/jetstack/cert-manager-cainjector":               certManager,
	"quay.io/jetstack/cert-manager-controller":               certManager,
	"quay.io/jetstack/cert-manager-startupapicheck":          certManager,
	"quay.io/jetstack/cert-manager-webhook":                  certManager,
	"quay.io/operator-framework/olm":                         {prefix: "v", versions: "0.1-65.0-10"},
	"quay.io/prometheus-operator/prometheus-config-reloader": {prefix: "v", versions: "0.1-130.0-10 1"},
	"quay.io/prometheus-operator/prometheus-operator":        {prefix: "v", versions: "0.1-130.0-10 1"},
	"quay.io/prometheus/prometheus":                          {prefix: "v", versions: "0-1 2.0-55.0-10 3.0-45.0-15 4"},
	"quay.io/sail-dev/sail-operator":                         {versions: istioVersions + " 3"},
	"quay.io/tigera/operator":                                {prefix: "v", versions: "0 1.0-60.0-40"},
	"registry.istio.io/release/pilot":                        {versions: istioVersions},
	"registry.istio.io/release/proxyv2":                      {versions: istioVersions},

	labRegistry + "crash":             {},
	labRegistry + "database-operator": {},
	labRegistry + "flight-operator":   {},
	labRegistry + "starlark-operator": {},
}

// officialNames lists Docker's other official images. Deprecated images are listed too, because they still exist.
var officialNames = strings.Fields(`
	adminer aerospike almalinux alt amazoncorretto amazonlinux api-firewall arangodb archlinux backdrop bash bonita
	buildpack-deps caddy cassandra celery chronograf cirros clearlinux clefos clickhouse clojure composer consul
	convertigo couchbase couchdb crate crux dart django docker docker-dev drupal eclipse-mosquitto eclipse-temurin
	eggdrop elasticsearch elixir emqx erlang euleros express-gateway fedora flink fluentd friendica fsharp gazebo gcc
	geonetwork ghost glassfish gradle groovy haproxy haskell haxe hello-seattle hello-world hipache hitch hola-mundo
	hylang ibm-semeru-runtimes ibmjava influxdb iojs irssi java jenkins jetty jobber joomla jruby julia kaazing-gateway
	kapacitor kibana known kong krakend lightstreamer liquibase logstash mageia matomo maven mediawiki memcached
	mongo-express monica mono nats nats-streaming neo4j neurodebian nextcloud notary nuxeo odoo open-liberty openjdk
	opensuse oraclelinux orientdb owncloud percona perl photon php php-zendserver phpmyadmin piwik plone postfixadmin
	pypy r-base rails rakudo-star rapidoid redmine registry rethinkdb rocket.chat rockylinux ros ruby rust sapmachine
	satosa sentry silverpeas sl solr sonarqube sourcemage spark spiped storm swarm swift swipl teamspeak telegraf thrift
	tomcat tomee traefik ubuntu-debootstrap ubuntu-upstart unit varnish vault websphere-liberty wordpress xwiki yourls
	znc zookeeper`)
