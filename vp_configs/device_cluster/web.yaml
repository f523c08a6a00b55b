description: A web server with a file cache, on a cluster of intelligent devices
extend: parts/server.yaml
