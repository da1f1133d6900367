table_name: classwatch_distribution
description: One row per slice, side and class. A metric is blank where rows of several slices meet.
schema: classwatch
sql: |
  select
      fact.model_name,
      fact.model_version,
      case when fact.segment_name = '*' then '*' else fact.segment_name || ' = ' || fact.segment_value end as segment,
      fact.period,
      fact.period_end,
      fact.period_end = coalesce(models.headline_day, models.last_day) as is_headline,
      fact.side,
      fact.label,
      fact.live_share,
      fact.reference_share
  from fct_class_distribution as fact
  inner join dim_models as models on fact.model_name = models.model_name
main_dttm_col: period_end
columns:
- {column_name: model_name, type: TEXT, verbose_name: Model}
- {column_name: model_version, type: TEXT, verbose_name: Version}
- {column_name: segment, type: TEXT, verbose_name: Segment}
- {column_name: period, type: TEXT, verbose_name: Period}
- {column_name: side, type: TEXT}
- {column_name: label, type: TEXT, verbose_name: Class}
- {column_name: period_end, type: DATE, verbose_name: Period end, is_dttm: true}
- {column_name: is_headline, type: BOOLEAN}
- {column_name: live_share, type: DOUBLE PRECISION}
- {column_name: reference_share, type: DOUBLE PRECISION}
metrics:
- {metric_name: the_live_share, verbose_name: Live, expression: case when count(*) = 1 then max(live_share) end}
- {metric_name: the_reference_share, verbose_name: Train, expression: case when count(*) = 1 then max(reference_share) end}
uuid: d5852136-9566-55f0-a4c2-55fed2e90408
database_uuid: f2be26a9-d438-58c8-a5f4-e9246563e03b
version: 1.0.0
