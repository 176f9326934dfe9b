package images

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Contents describes what is in an image. The zero value means that the image is not known.
type Contents struct {
	// Known is true for a well-known image. All of them run as root.
	Known bool
	// BusyBox is true if the image's basic commands are those of BusyBox, and false if they are GNU's.
	BusyBox bool
	// Bare is true if the image sets no variable but PATH.
	Bare bool
	// Folder is where the image's commands start. It is empty if that is not known.
	Folder string
	// Server is what the image starts. If it is nil, the image starts a shell or another program that reads its input.
	Server *Server
	// missing lists commands that people often expect, and that the image does not have.
	missing string
}

// Server describes the program that an image starts, in its default configuration.
type Server struct {
	Command string
	Port    int
	// Settings are the folders in which a mounted file may change the configuration.
	Settings []string
	// DocumentRoot is the folder that a web server serves, and Index is the page that is in it.
	DocumentRoot, Index string
	// The server prints Complaint and exits, unless the name of one of its variables starts with one of Needs.
	Needs     []string
	Complaint string
	// Scratch is a folder that the server creates and gives to its worker. It exits if it cannot.
	Scratch string
	// folder and missing are as in [Contents].
	folder, missing string
}

// Inspect returns what is known about an image's contents.
func Inspect(image string) Contents {
	const missingFromAlpine = "bash zsh curl dig git jq kubectl python python3 node java perl apt apt-get yum sudo"
	repository, tag := split(image)
	switch repository {
	case "busybox", "registry.k8s.io/busybox", "k8s.gcr.io/busybox":
		return Contents{Known: true, BusyBox: true, Bare: true, Folder: "/", missing: missingFromAlpine + " apk"}
	case "alpine":
		return Contents{Known: true, BusyBox: true, Bare: true, Folder: "/", missing: missingFromAlpine}
	case "ubuntu", "debian":
		return Contents{Known: true, Bare: true, Folder: "/", missing: "curl wget nslookup dig git jq kubectl apk yum"}
	case "almalinux", "amazonlinux", "centos", "fedora", "golang", "node", "perl", "python", "rockylinux", "ruby":
		return Contents{Known: true, BusyBox: strings.Contains(tag, "alpine")}
	}
	server := servers[repository]
	if server == nil {
		return Contents{}
	}
	contents := Contents{Known: true, Folder: cmp.Or(server.folder, "/"), Server: server, missing: server.missing}
	if strings.Contains(tag, "alpine") {
		contents.BusyBox = true
		contents.missing = ""
	}
	return contents
}

// Lacks reports whether the image certainly does not have a command.
func (c Contents) Lacks(command string) bool {
	return slices.Contains(strings.Fields(c.missing), path.Base(command))
}

var servers = map[string]*Server{
	"nginx": {
		Command:      "nginx",
		Port:         80,
		Settings:     []string{"/etc/nginx", "/docker-entrypoint.d"},
		DocumentRoot: "/usr/share/nginx/html",
		Index:        nginxIndex,
		Scratch:      "/var/cache/nginx/client_temp",
		missing:      "wget nslookup dig",
	},
	"httpd": {
		Command:      "httpd-foreground",
		Port:         80,
		Settings:     []string{"/usr/local/apache2/conf"},
		DocumentRoot: "/usr/local/apache2/htdocs",
		Index:        "<html><body><h1>It works!</h1></body></html>\n",
		folder:       "/usr/local/apache2",
	},
	"redis": {Command: "redis-server", Port: 6379, folder: "/data", missing: "curl wget nslookup dig"},
	"postgres": {
		Command:  "postgres",
		Port:     5432,
		Settings: []string{"/etc/postgresql"},
		Needs:    []string{"POSTGRES_PASSWORD", "POSTGRES_HOST_AUTH_METHOD"},
		Complaint: `Error: Database is uninitialized and superuser password is not specified.
       You must specify POSTGRES_PASSWORD to a non-empty value for the
       superuser. For example, "-e POSTGRES_PASSWORD=password" on "docker run".

       You may also use "POSTGRES_HOST_AUTH_METHOD=trust" to allow all
       connections without a password. This is *not* recommended.`,
	},
	"mysql": {
		Command:  "mysqld",
		Port:     3306,
		Settings: []string{"/etc/mysql", "/etc/my.cnf", "/etc/my.cnf.d"},
		Needs:    []string{"MYSQL_ROOT_PASSWORD", "MYSQL_ALLOW_EMPTY_PASSWORD", "MYSQL_RANDOM_ROOT_PASSWORD"},
		Complaint: `[ERROR] [Entrypoint]: Database is uninitialized and password option is not specified
    You need to specify one of the following as an environment variable:
    - MYSQL_ROOT_PASSWORD
    - MYSQL_ALLOW_EMPTY_PASSWORD
    - MYSQL_RANDOM_ROOT_PASSWORD`,
	},
}

const nginxIndex = `<!DOCTYPE html>
<html>
<head>
<title>Welcome to nginx!</title>
<style>
html { color-scheme: light dark; }
body { width: 35em; margin: 0 auto;
font-family: Tahoma, Verdana, Arial, sans-serif; }
</style>
</head>
<body>
<h1>Welcome to nginx!</h1>
<p>If you see this page, the nginx web server is successfully installed and
working. Further configuration is required.</p>

<p>For online documentation and support please refer to
<a href="http://nginx.org/">nginx.org</a>.<br/>
Commercial support is available at
<a href="http://nginx.com/">nginx.com</a>.</p>

<p><em>Thank you for using nginx.</em></p>
</body>
</html>
`
