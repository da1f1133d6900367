select view_id, label, mean_probability, observed_share, row_count
from ({% include 'drawn_curves.sql' %})
inner join fct_calibration using ({{ slice_key }}, label)
order by view_id, label, bin
