// Yarn's Plug'n'Play asks the nearest file of this name about a module that the project's table does not list. For a
// scratch copy or a worktree that would be the user's checkout, and Yarn refuses every package that two tables list.
module.exports = { findPackageLocator: () => null, resolveRequest: (request) => request };
