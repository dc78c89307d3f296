# research, xpost and reel as CronJobs that share only a git remote. See ../containers.md.
# Change the image, the repository and the settings; &name defines a part and *name repeats it.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: research}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 2Gi}}

  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: research}
    spec:
      schedule: "*/10 * * * *"
      concurrencyPolicy: Forbid
      startingDeadlineSeconds: 600
      jobTemplate:
        spec:
          activeDeadlineSeconds: 2280  # the tick's timeout
          backoffLimit: 0  # the next tick is the retry
          template:
            spec:
              restartPolicy: Never
              automountServiceAccountToken: false
              securityContext: &user
                runAsNonRoot: true
                runAsUser: 10001
                runAsGroup: 10001
                fsGroup: 10001
                fsGroupChangePolicy: OnRootMismatch
                seccompProfile: {type: RuntimeDefault}
              containers:
                - name: engine
                  image: &image registry.example.org/siblings:0.2.0
                  command: &init [tini, -e, "75", --]  # a tick that waits has not failed
                  args: [research, tick]
                  env:
                    - name: SIBLINGS_RESEARCH_REPO
                      value: &repo git@example.org:me/site.git
                    - name: SIBLINGS_RESEARCH_SOURCES__FOLDER
                      value: /data/notes
                    - &ssh
                      name: GIT_SSH_COMMAND
                      value: ssh -i /git/key -o IdentitiesOnly=yes -o UserKnownHostsFile=/git/known_hosts
                  envFrom:
                    - secretRef: {name: research-keys, optional: true}
                  resources:
                    requests: {cpu: 100m, memory: 128Mi}
                    limits: {memory: 2Gi}
                  securityContext: &confined
                    allowPrivilegeEscalation: false
                    readOnlyRootFilesystem: true
                    capabilities: {drop: [ALL]}
                  volumeMounts: &mounts
                    - {name: state, mountPath: /data}
                    - {name: git, mountPath: /git, readOnly: true}
                    - {name: tmp, mountPath: /tmp}
              volumes:
                - {name: state, persistentVolumeClaim: {claimName: research}}
                - {name: git, secret: {secretName: git-write, defaultMode: 288}}  # 0440
                - {name: tmp, emptyDir: {}}

  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: xpost}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}

  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: xpost}
    spec:
      schedule: "*/5 * * * *"
      concurrencyPolicy: Forbid
      startingDeadlineSeconds: 300
      jobTemplate:
        spec:
          activeDeadlineSeconds: 1380
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              automountServiceAccountToken: false
              securityContext: *user
              containers:
                - name: engine
                  image: *image
                  command: *init
                  args: [xpost, tick]
                  env:
                    - name: SIBLINGS_XPOST_REPO
                      value: *repo
                    - name: SIBLINGS_XPOST_SITE_URL
                      value: https://example.org/research/{slug}
                    - *ssh
                  envFrom:
                    - secretRef: {name: xpost-keys, optional: true}
                  resources:
                    requests: {cpu: 50m, memory: 64Mi}
                    limits: {memory: 512Mi}
                  securityContext: *confined
                  volumeMounts: *mounts
              volumes:
                - {name: state, persistentVolumeClaim: {claimName: xpost}}
                - {name: git, secret: {secretName: git-read, defaultMode: 288}}
                - {name: tmp, emptyDir: {}}

  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: reel}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 10Gi}}

  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: reel}
    spec:
      schedule: "*/15 * * * *"
      concurrencyPolicy: Forbid
      startingDeadlineSeconds: 900
      jobTemplate:
        spec:
          activeDeadlineSeconds: 2280
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              automountServiceAccountToken: false
              securityContext: *user
              containers:
                - name: engine
                  image: *image
                  command: *init
                  args: [reel, tick]
                  env:
                    - name: SIBLINGS_REEL_REPO
                      value: *repo
                    - name: SIBLINGS_REEL_THEME
                      value: night
                    - *ssh
                  envFrom:
                    - secretRef: {name: reel-keys, optional: true}
                  resources:
                    requests: {cpu: "1", memory: 512Mi}
                    limits: {memory: 2Gi}
                  securityContext: *confined
                  volumeMounts: *mounts
              volumes:
                - {name: state, persistentVolumeClaim: {claimName: reel}}
                - {name: git, secret: {secretName: git-read, defaultMode: 288}}
                - {name: tmp, emptyDir: {}}
