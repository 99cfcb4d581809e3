-- Where each project's checkout is, and where it has been. A project's id never changes.
CREATE TABLE locations (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    -- 'current', 'replaced' (another checkout is at the path) or 'moved' (it was seen elsewhere).
    state TEXT NOT NULL DEFAULT 'current',
    -- About when the checkout came to this path.
    since INTEGER NOT NULL DEFAULT 0,
    -- The fields of `Checkout`.
    path TEXT NOT NULL,
    kind TEXT NOT NULL DEFAULT 'unknown',
    folder_inode TEXT NOT NULL DEFAULT '',
    git_inode TEXT NOT NULL DEFAULT '',
    token TEXT NOT NULL DEFAULT '',
    remotes TEXT NOT NULL DEFAULT '',
    first_commit TEXT NOT NULL DEFAULT ''
);
CREATE INDEX locations_by_path ON locations (path);

-- Until this step, a project's id was its path.
INSERT INTO locations (project, path)
SELECT project, project FROM (
    SELECT project FROM books UNION SELECT project FROM sessions UNION SELECT project FROM file_marks
    UNION SELECT project FROM modes UNION SELECT project FROM team_links
) WHERE project != '';
