// What a file's name says about it.

export const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
export const PYTHON = /\.pyi?$/;

/** A file of test cases. Edits to these are judged by running their earlier version. */
export const TEST_CASES = /[._-](test|spec)\.(?!(ba|z)?sh$)\w+$|(^|\/)test_[^/]*\.py$/;

export const JAVASCRIPT_TESTS = /([._-](test|spec)|(^|\/)(tests?|__tests__|spec)(\/.*)?)\.[cm]?[jt]sx?$/;
export const PYTHON_TESTS = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;
