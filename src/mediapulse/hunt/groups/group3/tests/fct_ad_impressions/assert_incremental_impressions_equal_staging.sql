-- After any run, the incremental table holds each row of staging once, and nothing else.

select coalesce(staged.impression_id, kept.impression_id) as impression_id
from {{ ref('stg_ads__impressions') }} as staged
full join {{ ref('fct_ad_impressions') }} as kept
    on staged.impression_id = kept.impression_id and staged.loaded_at = kept.loaded_at
group by coalesce(staged.impression_id, kept.impression_id)
having count(*) != 1 or count(staged.impression_id) != count(kept.impression_id)
