-- A fee is kept out of the spend, so it can never be the larger of the two.
select *
from {{ ref('stg_ads__spend') }}
where net_spend_dollars < 0
