table_name: classwatch_incidents
description: 'One row per incident: the alerts that share a cause.'
schema: classwatch
sql: |
  select
      fact.model_name,
      fact.model_version,
      case when fact.segment_name = '*' then '*' else fact.segment_name || ' = ' || fact.segment_value end as segment,
      case when fact.closed_on is null then 'open' else 'closed' end as status,
      fact.severity,
      fact.label,
      fact.likely_cause,
      fact.message,
      fact.opened_on,
      fact.closed_on
  from fct_incidents as fact
main_dttm_col: opened_on
columns:
- {column_name: model_name, type: TEXT, verbose_name: Model}
- {column_name: model_version, type: TEXT, verbose_name: Version}
- {column_name: segment, type: TEXT, verbose_name: Segment}
- {column_name: status, type: TEXT, verbose_name: Status}
- {column_name: severity, type: TEXT, verbose_name: Severity}
- {column_name: label, type: TEXT, verbose_name: Class}
- {column_name: likely_cause, type: TEXT, verbose_name: Likely cause}
- {column_name: message, type: TEXT, verbose_name: Diagnosis}
- {column_name: opened_on, type: DATE, verbose_name: Opened, is_dttm: true}
- {column_name: closed_on, type: DATE, verbose_name: Closed, is_dttm: true}
metrics: []
uuid: 4a48f4cf-e3f1-5996-965a-47c0d78a049b
database_uuid: f2be26a9-d438-58c8-a5f4-e9246563e03b
version: 1.0.0
