import { type FileTree, textFile } from "../../domain/files.js";
import { STARTING_TREE } from "../../grading/swe/patch.js";
import { CONDA_ROOTS, type Recipe, TESTBED } from "./recipe.js";

/**
 * Published images can hold the commits that follow the task's, its fix among them. Earlier history
 * and its tags stay, since packages take their version from them.
 */
const FORGET_THE_FUTURE = `#!/bin/bash
set -eo pipefail
rm -- "$0"
export GIT_WORK_TREE=$1 GIT_DIR=$1/.git
base=$2
fail() { echo "$*"; exit 1; }
command -v git >/dev/null || fail "The image has no git."
[ -d "$GIT_DIR" ] || fail "The image has no repository in $1."
cd "$1"
base=$(git rev-parse -q --verify "$base^{commit}") || fail "The repository in $1 lacks base_commit."

# SWE-bench's images add one commit, which holds the edits that their set-up made.
git rev-list --max-count=2 --first-parent HEAD | grep -x "$base" >/dev/null ||
  git checkout -q --force --detach "$base"

forget() (
  export GIT_WORK_TREE=$1 GIT_DIR=$1/.git
  directory=$(git rev-parse --absolute-git-dir)
  git update-ref --no-deref HEAD "$(git rev-parse HEAD)"
  for remote in $(git remote); do git config --remove-section "remote.$remote" || true; done
  git for-each-ref --format='delete %(refname)' |
    { grep -vxFf <(git for-each-ref --merged HEAD --format='delete %(refname)' refs/tags) || true; } |
    git update-ref --no-deref --stdin
  rm -rf "$directory"/{logs,worktrees,*_HEAD,objects/info/commit-graph*,objects/pack/{*.keep,multi-pack-index*}}
  git repack -adq
  git prune --expire=now
  stored=$(git cat-file --batch-all-objects --batch-check | wc -l)
  reachable=$(git rev-list --objects --all --indexed-objects HEAD | wc -l)
  ((stored <= reachable)) || fail "The repository in $1 holds later objects that cannot be removed."
)
forget "$PWD"
git ls-files --stage -z | while IFS=$'\\t' read -rd '' entry path; do
  if [[ $entry == 160000* && -e $path/.git ]]; then forget "$PWD/$path"; fi
done

cp .git/index .git/start
export GIT_INDEX_FILE=$GIT_DIR/start
git add --all --ignore-errors || true
git update-ref ${STARTING_TREE} "$(git write-tree)"
rm "$GIT_INDEX_FILE"
`;

/** The build context of the image in which a row's task is done and graded. */
export function imageContext({ image, workdir }: Recipe, baseCommit: string): FileTree {
  // The images activate their environment in ~/.bashrc, which the agent's shell does not read.
  const conda = CONDA_ROOTS.map((root) => `${root}/envs/testbed/bin:${root}/condabin`).join(":");
  const dockerfile = [
    `FROM ${image}`,
    "USER root",
    "COPY prepare.sh /pawl-prepare.sh",
    `RUN ["/bin/bash", "/pawl-prepare.sh", "${workdir}", "${baseCommit}"]`,
    ...(workdir === TESTBED ? [`ENV PATH=${conda}:$PATH`] : []),
  ];
  return [
    textFile("Dockerfile", `${dockerfile.join("\n")}\n`),
    textFile("prepare.sh", FORGET_THE_FUTURE),
  ];
}
