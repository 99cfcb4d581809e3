//! Words that name or describe commands.

use super::PhraseList;

/// Programs whose names mean nothing else in a rule.
pub const PROGRAMS: PhraseList = "
    npm, npx, yarn, pnpm, pnpx, bun, bunx, node, deno, tsc, ts-node, tsx, nvm, corepack, pip,
    pip3, pipx, uv, uvx, poetry, pipenv, conda, mamba, pdm, python, python2, python3, virtualenv,
    cargo, rustup, rustc, rustfmt, gem, bundle, bundler, rake, rails, ruby, perl, php, composer,
    mvn, maven, gradle, gradlew, dotnet, swift, xcodebuild, flutter, pod, make, cmake, bazel,
    ninja, gcc, clang, git, gh, glab, hg, svn, jj, docker, docker-compose, podman, kubectl, helm,
    kustomize, terraform, tofu, terragrunt, pulumi, ansible, ansible-playbook, vagrant, aws,
    gcloud, gsutil, az, heroku, flyctl, vercel, netlify, wrangler, firebase, supabase, cdk, psql,
    mysql, mongosh, redis-cli, sqlite3, dropdb, pg_dump, pg_restore, prisma, alembic, sudo, su,
    ssh, scp, rsync, curl, wget, nc, rm, rmdir, mv, cp, dd, ln, chmod, chown, kill, pkill,
    killall, systemctl, crontab, reboot, shutdown, apt, apt-get, yum, dnf, brew, pacman, grep,
    egrep, rg, ripgrep, ag, ack, fd, sed, awk, cat, ls, cd, xargs, jq, yq, tar, vim, nano, tmux,
    nohup, jest, vitest, mocha, pytest, unittest, tox, rspec, cypress, playwright, eslint,
    prettier, biome, ruff, flake8, pylint, isort, mypy, pyright, gofmt, golangci-lint, webpack,
    vite, lerna, turbo, nx, pre-commit, printenv, mkfs, dbt, gmake, trash, pyenv, rbenv, nodemon,
    pm2, ngrok, serverless, kubectx, k9s, minikube, packer, choco, winget, mongo, mysqldump,
    flyway, liquibase, artisan, django-admin, manage.py, rubocop, mise, nix, xcrun, fastlane,
    adb, ffmpeg, openssl, gpg, shred, iptables, launchctl";

/// Programs whose names are also English words, or functions in code.
pub const AMBIGUOUS_PROGRAMS: PhraseList = "
    go, just, find, sort, time, export, eval, echo, sleep, touch, head, tail, source, watch,
    patch, env, exec, diff, black, task, next, less, tee, fly, mix, dart, bash, sh, zsh, java,
    mount, service";

/// Programs that are also a choice of design, as in "use https, not ssh".
pub const TECHNOLOGIES: PhraseList = "
    ssh, mysql, mongo, python, node, ruby, perl, php, swift, rails, prisma, supabase, firebase,
    aws, heroku, vercel, netlify, docker, git, svn, flutter, dotnet";

/// After one of those, these show that it is a program.
pub const SUBCOMMANDS: PhraseList = "
    install, add, get, build, run, test, clean, deploy, release, publish, migrate, generate, mod,
    fmt, format, lint, update, upgrade, reset, seed, dev, all, exec, init, flush, tidy, vet,
    destroy";

/// Words of a command that only look like a plural or a past tense.
pub const INFLECTED_SUBCOMMANDS: PhraseList = "
    status, pods, logs, routes, secrets, migrations, makemigrations, ls, ps, tags, nodes, deps,
    stats";

pub const COMMAND_NOUNS: PhraseList = "
    command, commands, cli, script, flag, flags, option, argument, binary, target, task";

pub const FLAG_NOUNS: PhraseList = "flag, option";
pub const GENERAL_PROGRAMS: PhraseList = "
    git, docker, python, node, bash, grep, cat, make, cargo, go";
pub const BEFORE_COMMAND: PhraseList = "
    the, a, an, any, our, my, plain, bare, raw, system, global, old, damn";
pub const PIPED_SHELLS: PhraseList = "sudo? sh|bash|zsh";
pub const SCRIPT_NOUNS: PhraseList = "script, scripts";
pub const PROGRAMS_THAT_ARE_VERBS: PhraseList = "make, kill, bundle, go, just, mix, fly";
pub const ENGLISH_OBJECT_STARTS: PhraseList = "it, them, this, that, the, a, me";
pub const AMBIGUOUS_UTILITIES: PhraseList = "find, sleep, head, tail, echo, tee, black";
pub const AFTER_UTILITY: PhraseList = "to, anymore, any more";
pub const NOUNS_AFTER_COMMAND: PhraseList = "binary, argument";
pub const AMBIGUOUS_WITH_SUBCOMMANDS: PhraseList = "go, just, fly, mix, task, next, dart";
pub const ET_CETERA: PhraseList = "else, whatever, similar, etc";
pub const SLASHED_ALTERNATIVES: PhraseList = "
    grep, rg, sed, awk, cat, find, curl, wget, main, master";
pub const KINDS_OF_COMMAND: PhraseList = "commands, stuff, things, tool, files";
pub const NOUNS_AFTER_PROGRAM: PhraseList = "cli, binary";
pub const HYPHENATED_ADJECTIVES: PhraseList = "
    long-running, ad-hoc, one-off, non-interactive, side-by-side, end-to-end";
