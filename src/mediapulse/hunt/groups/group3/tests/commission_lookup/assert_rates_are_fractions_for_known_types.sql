-- A rate lies between 0 and 1, and a type is spelled in lower case with underscores, as in staging.

select campaign_type
from {{ ref('commission_lookup') }}
where commission_rate not between 0 and 1 or not regexp_full_match(campaign_type, '[a-z_]+')
