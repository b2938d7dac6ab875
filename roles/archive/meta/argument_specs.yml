---
argument_specs:
  main:
    short_description: Set up pgBackRest on a database host or on the archive host
    options:
      archive_plan:
        description: What plan/archive.py has worked out for this host.
        type: dict
        required: true
        options:
          files: {type: dict, description: The settings and certificates by file name.}
          stale: {type: list, description: The files that this host must not have.}
          repository: {type: str, description: Its folder on the archive host.}
          port: {type: int, description: That of the TLS server. A bucket needs none.}
  postgresql:
    short_description: Write PostgreSQL's settings for the archive
    options:
      archive_settings: {type: str, required: true, description: Their text.}
      archive_conf_folder: {type: str, required: true, description: PostgreSQL's conf.d.}
  first:
    short_description: Set the repository up, and make a base backup if one is due
    options:
      archive_hosts: {type: list, required: true, description: The leader and then the archive host.}
  check:
    short_description: Refuse a time that the archive does not cover
    options:
      archive_time: {type: str, required: true, description: As at the top of files/archive.py.}
      archive_host: {type: str, required: true, description: The database host that asks.}
  recover:
    short_description: Dump the database as it was at a time
    options:
      archive_time: {type: str, required: true, description: As at the top of files/archive.py.}
      archive_dump: {type: str, required: true, description: The file to write.}
  stop:
    short_description: Take a host out of the archive. What is archived stays
    options: {}
