table_name: classwatch_classes
description: One row per slice and class. A metric is blank where rows of several slices meet.
schema: classwatch
sql: |
  select
      fact.model_name,
      fact.model_version,
      case when fact.segment_name = '*' then '*' else fact.segment_name || ' = ' || fact.segment_value end as segment,
      fact.period,
      fact.period_end,
      fact.period_end = coalesce(models.headline_day, models.last_day) as is_headline,
      fact.label,
      fact.support,
      fact.precision,
      fact.recall,
      fact.f1,
      fact.f1_lower,
      fact.f1_upper
  from fct_class_metrics as fact
  inner join dim_models as models on fact.model_name = models.model_name
main_dttm_col: period_end
columns:
- {column_name: model_name, type: TEXT, verbose_name: Model}
- {column_name: model_version, type: TEXT, verbose_name: Version}
- {column_name: segment, type: TEXT, verbose_name: Segment}
- {column_name: period, type: TEXT, verbose_name: Period}
- {column_name: label, type: TEXT, verbose_name: Class}
- {column_name: period_end, type: DATE, verbose_name: Period end, is_dttm: true}
- {column_name: is_headline, type: BOOLEAN}
- {column_name: support, type: DOUBLE PRECISION}
- {column_name: precision, type: DOUBLE PRECISION}
- {column_name: recall, type: DOUBLE PRECISION}
- {column_name: f1, type: DOUBLE PRECISION}
- {column_name: f1_lower, type: DOUBLE PRECISION}
- {column_name: f1_upper, type: DOUBLE PRECISION}
metrics:
- {metric_name: the_support, verbose_name: Support, expression: case when count(*) = 1 then max(support) end}
- {metric_name: the_precision, verbose_name: Precision, expression: case when count(*) = 1 then max(precision) end}
- {metric_name: the_recall, verbose_name: Recall, expression: case when count(*) = 1 then max(recall) end}
- {metric_name: the_f1, verbose_name: F1, expression: case when count(*) = 1 then max(f1) end}
- {metric_name: the_f1_lower, verbose_name: F1 from, expression: case when count(*) = 1 then max(f1_lower) end}
- {metric_name: the_f1_upper, verbose_name: F1 to, expression: case when count(*) = 1 then max(f1_upper) end}
uuid: cef0c024-cc4d-52f4-9cba-847049040506
database_uuid: f2be26a9-d438-58c8-a5f4-e9246563e03b
version: 1.0.0
