table_name: classwatch_mistakes
description: Confusions, added up over the days of each period that ends on the model's headline day. A metric is blank
  where rows of several slices meet.
schema: classwatch
sql: |
  select
      fact.model_name,
      fact.model_version,
      case when fact.segment_name = '*' then '*' else fact.segment_name || ' = ' || fact.segment_value end as segment,
      periods.period,
      models.headline_day as period_end,
      fact.true_label,
      coalesce(fact.predicted_label, '(no prediction)') as predicted_label,
      sum(fact.row_count) as row_count
  from fct_confusion as fact
  inner join dim_models as models on fact.model_name = models.model_name
  cross join (values ('day', 1), ('7d', 7), ('28d', 28)) as periods (period, days)
  where fact.period_end between models.headline_day - periods.days + 1 and models.headline_day
      and fact.true_label is distinct from fact.predicted_label
  group by
      fact.model_name, fact.model_version, fact.segment_name, fact.segment_value,
      periods.period, models.headline_day, fact.true_label, fact.predicted_label
main_dttm_col: period_end
columns:
- {column_name: model_name, type: TEXT, verbose_name: Model}
- {column_name: model_version, type: TEXT, verbose_name: Version}
- {column_name: segment, type: TEXT, verbose_name: Segment}
- {column_name: period, type: TEXT, verbose_name: Period}
- {column_name: true_label, type: TEXT, verbose_name: True class}
- {column_name: predicted_label, type: TEXT, verbose_name: Predicted class}
- {column_name: period_end, type: DATE, verbose_name: Period end, is_dttm: true}
- {column_name: row_count, type: DOUBLE PRECISION}
metrics:
- {metric_name: the_row_count, verbose_name: Rows, expression: case when count(*) = 1 then max(row_count) end}
uuid: 792f313e-c9ff-5e8b-bb77-1545502aa33f
database_uuid: f2be26a9-d438-58c8-a5f4-e9246563e03b
version: 1.0.0
