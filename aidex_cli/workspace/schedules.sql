-- The due time that a recurring task counts from, once `due` has moved on. `due` cannot stand in for it:
-- on the day that the clocks skip a task's time, it is an hour off.
ALTER TABLE tasks ADD COLUMN first_due REAL;
