# shellcheck shell=bash
# Shared by scripts/run and scripts/test: finds what is missing and installs it.

wanted=()

has_library() {
  local known
  known=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null)
  [[ $known == *"$1 "* ]]
}

# need_library LIBRARY PACKAGE, and need_command COMMAND PACKAGE: note PACKAGE if it is missing.
need_library() { has_library "$1" || wanted+=("$2"); }
need_command() { command -v "$1" >/dev/null || wanted+=("$2"); }

has_display() { [[ $(uname) != Linux || -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; }

need_to_build() {
  [[ -d $HOME/.cargo/bin ]] && PATH=$PATH:$HOME/.cargo/bin
  if ! command -v cargo >/dev/null; then
    echo "Motes is built with Rust. Install it from https://rustup.rs and try again." >&2
    exit 1
  fi
  [[ $(uname) == Linux ]] || return 0
  command -v cc >/dev/null || wanted+=(gcc libc6-dev)
  need_library libOpenCL.so.1 ocl-icd-libopencl1
}

# PoCL runs OpenCL on any CPU.
need_pocl() { has_library libpocl.so.2 || wanted+=(pocl-opencl-icd); }

# The `mpi` feature reads MPI's headers with libclang. A cluster's own MPI is used if it is on the path.
need_mpi() {
  [[ $(uname) == Linux ]] || return 0
  command -v mpicc >/dev/null || wanted+=(libopenmpi-dev openmpi-bin)
  [[ -n ${LIBCLANG_PATH:-} ]] || compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null || wanted+=(libclang-dev)
}

need_to_draw() {
  [[ $(uname) == Linux ]] || return 0
  has_library libGL.so.1 || wanted+=(libgl1 libgl1-mesa-dri)
  has_library libEGL.so.1 || wanted+=(libegl1 libgl1-mesa-dri)
}

need_for_a_window() {
  [[ $(uname) == Linux ]] || return 0
  need_to_draw
  need_library libX11-xcb.so.1 libx11-xcb1
  need_library libXcursor.so.1 libxcursor1
  need_library libXi.so.6 libxi6
  need_library libxkbcommon-x11.so.0 libxkbcommon-x11-0
  need_library libwayland-client.so.0 libwayland-client0
  need_library libwayland-egl.so.1 libwayland-egl1
}

need_to_test() {
  [[ $(uname) == Linux ]] || return 0
  need_pocl
  need_for_a_window
  need_command Xvfb xvfb
  need_command xdotool xdotool
  need_command ffmpeg ffmpeg
}

install_wanted() {
  ((${#wanted[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalents of these Debian packages: ${wanted[*]}" >&2
    echo "Carrying on without them." >&2
  else
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    echo "Installing with apt-get: ${wanted[*]}" >&2
    # One unreachable source fails the update, and may not be the one that is needed.
    "${as_root[@]}" apt-get update -qq >&2 || true
    if ! "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${wanted[@]}" >/dev/null; then
      echo "That failed. As root, run: apt-get install ${wanted[*]}" >&2
      exit 1
    fi
  fi
  wanted=()
}

# need_rust_tool NAME VERSION: puts it in target/tools if it is missing. conda-forge has it built already.
need_rust_tool() {
  local folder=$PWD/target/tools/$1-$2
  PATH=$folder/bin:$PATH
  [[ -x $folder/bin/$1 ]] && return
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$1=$2" >&2
  else
    cargo install --locked --root "$folder" --version "$2" "$1"
  fi
}
