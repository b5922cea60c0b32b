# Values that keep a checkout of your declarations beside the daemon. Change the repository and the folder in it.
config: |
  [[source]]
  name = "infra"
  path = "/git/current/manifests"

extraVolumes:
  - {name: git, emptyDir: {}}
  - {name: git-tmp, emptyDir: {}}
extraVolumeMounts:
  - {name: git, mountPath: /git, readOnly: true}

# A new daemon refuses a path that does not exist, so the first checkout comes before it starts.
extraInitContainers:
  - name: git-clone
    args: [--one-time]
    image: &image registry.k8s.io/git-sync/git-sync:v4.4.0
    env: &env
      - {name: GITSYNC_REPO, value: "https://git.example.com/infra.git"}
      - {name: GITSYNC_REF, value: main}
      - {name: GITSYNC_ROOT, value: /git}
      - {name: GITSYNC_LINK, value: current}
    volumeMounts: &mounts
      - {name: git, mountPath: /git}
      - {name: git-tmp, mountPath: /tmp}
extraContainers:
  - name: git-sync
    args: [--period=1m, --max-failures=-1]
    image: *image
    env: *env
    volumeMounts: *mounts
