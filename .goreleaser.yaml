version: 2
project_name: ccs

before:
  hooks:
    - go run ./internal/manual .release

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X ccs/internal/cli.version={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*
      - { src: .release/man/*, dst: man, strip_parent: true }
      - { src: .release/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    maintainer: The ccs authors
    description: Find, resume, move and keep Claude Code sessions
    license: MIT
    section: devel
    suggests: [tmux, fzf, rclone]
    contents:
      - { src: .release/man/*, dst: /usr/share/man/man1/ }
      - { src: .release/completions/ccs.bash, dst: /usr/share/bash-completion/completions/ccs }
      - { src: .release/completions/_ccs, dst: /usr/share/zsh/vendor-completions/_ccs }
      - { src: .release/completions/ccs.fish, dst: /usr/share/fish/vendor_completions.d/ccs.fish }
      - { src: README.md, dst: /usr/share/doc/ccs/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/ccs/CHANGELOG.md }
      - { src: docs/*, dst: /usr/share/doc/ccs/docs/ }
      - { src: LICENSE, dst: /usr/share/doc/ccs/copyright }

snapshot:
  version_template: "{{ .Version }}"

checksum:
  name_template: checksums.txt

changelog:
  disable: true
