# The environment in which the tests of $BUILD use OpenCL. They share one cache of kernels.
#
# PoCL takes minutes to optimise every kernel, so only FULL=1 lets it. The two flags belong together:
# the first alone compiles no sooner, and with the second alone PoCL 3.1 gives wrong code.
if [[ ${FULL:-} == 1 ]]; then
    export XDG_CACHE_HOME=$BUILD/test-cache/full
else
    export XDG_CACHE_HOME=$BUILD/test-cache/quick
    export POCL_EXTRA_BUILD_FLAGS='-cl-opt-disable -Dalways_inline=noinline'
fi
export POCL_CACHE_DIR=$XDG_CACHE_HOME/pocl # stays warm for a test that moves our own cache
export POCL_WORK_GROUP_SPECIALIZATION=0 # or PoCL compiles each kernel a second time
