select
    view_id, rows_evaluated, rows_unlabeled, label_coverage, accuracy, balanced_accuracy, mcc, cohen_kappa,
    primary_f1, primary_f1_change, weakest_class, weakest_f1, weakest_support, is_low_support,
    rows_evaluated > 0 and label_coverage < {{ thin_coverage }} as is_thin
from report_views
inner join fct_scorecard using ({{ slice_key }})
