select
    date '2000-01-01' + end_day as day,
    estimates.average,
    estimates.days_ahead,
    estimates.f1,
    f1_lower,
    f1_upper,
    labeled_f1,
    record.label_coverage,
    labeled_f1 between f1_lower - 1e-12 and f1_upper + 1e-12 as is_held
from estimates
inner join record on end_day = day_number and estimates.days_ahead = record.days_ahead and estimates.figure = record.figure
where period_days = 0 and is_pooled and estimates.average is not null
