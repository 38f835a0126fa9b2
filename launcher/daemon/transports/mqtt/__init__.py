"""The protocol over MQTT, in three parts.

`session` listens to the `link`, which keeps us logged in to the broker, and queues the commands that arrive.
`channel` hands those to the daemon, and publishes its replies, events and state. `plugin` keeps time for both in the
control loop, and words the warnings. Read `channel` first. Each other file has one concern: late commands
(`late_commands`), the broker's access rules (`access`), a `flood`, two launchers with one name (`twins`), and
`home_assistant`.
"""
